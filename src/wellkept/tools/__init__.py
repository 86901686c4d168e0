"""The model's tools, for every host. `schema` declares them without loading the service."""
