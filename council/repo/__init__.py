"""Git. The only package that imports GitPython."""
