"""The engine `gpu`. Only a command that asks for it imports this."""
