import signal

# A shell's background job ignores Ctrl-C, and the tests that press it would then run for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
