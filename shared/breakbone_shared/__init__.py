"""What both services share: the feature schema, table reading, model bundles and the serving kit."""
