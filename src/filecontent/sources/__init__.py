"""Where files come from: paths, folders, streams, downloads and buckets."""
