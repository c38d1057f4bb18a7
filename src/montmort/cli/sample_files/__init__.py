"""Read the files of `montmort check`."""
