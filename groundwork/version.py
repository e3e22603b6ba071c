"""The version that stored files carry."""

VERSION = "0.2.0"
