"""Something to hand over: any result as a page, Markdown, a figure or a notebook cell."""
