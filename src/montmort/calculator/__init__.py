"""The language of `montmort eval` and `--law`."""
