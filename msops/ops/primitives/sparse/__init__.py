"""Operators on sparse tensors, which take and give the parts of one as separate tensors."""
