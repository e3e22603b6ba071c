"""The version that stored files carry."""

VERSION = "0.3.0"
