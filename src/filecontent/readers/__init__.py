"""One module or package for each family of formats. All but the registry run in workers."""
