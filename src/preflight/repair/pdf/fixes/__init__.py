"""The fixes of tags, annotations and metadata. Each function takes the job."""
