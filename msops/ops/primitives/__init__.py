"""The primitives, a file for each family. Declaring one registers it; nothing lists them."""
