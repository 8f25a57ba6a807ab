"""Arrays and Axes in, a drawing out. The only matplotlib code, imported when first needed."""
