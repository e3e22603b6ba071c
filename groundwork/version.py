"""The versions that stored files carry."""

VERSION = "0.2.0"
NEWEST_FORMAT = 3
