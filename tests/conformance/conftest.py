collect_ignore = ["semantics"]  # these need the name `mindspore`: test_runners.py gives them a process of their own
