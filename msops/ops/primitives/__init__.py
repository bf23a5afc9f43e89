"""The primitives, a package for each family. Declaring one registers it; nothing lists them."""
