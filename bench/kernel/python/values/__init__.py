"""The compiler's values, and the code for each operation on them."""
