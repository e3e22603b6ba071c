"""The versions that stored files carry."""

VERSION = "0.1.0"
ROWS_FORMAT = 1
CHECKPOINT_FORMAT = 1
