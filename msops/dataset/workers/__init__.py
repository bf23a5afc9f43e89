"""Worker processes for the user's Python code, where a script asks for them.

They only ever save time. Whatever a worker cannot do, or cannot do unnoticed, is done again in this process, which
gives the same rows, or the error with its own traceback.
"""
