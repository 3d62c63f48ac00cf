"""The same work as Pareido does, in the libraries that it is compared with."""
