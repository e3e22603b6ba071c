"""The strategies that come with the product."""
