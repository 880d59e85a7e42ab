"""The language server. `server` speaks the protocol; what may take long runs in a `worker` that can be killed."""
