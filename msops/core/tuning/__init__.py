"""What makes kernels quick and changes no result: blocks that stay in the cache, and threads that share them."""
