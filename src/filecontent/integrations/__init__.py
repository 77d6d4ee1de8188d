"""Files fitted to a model, in the types of Haystack, LangChain and pydantic-ai."""
