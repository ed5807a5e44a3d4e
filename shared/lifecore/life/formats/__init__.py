"""Pattern files and pictures: bytes in, bytes out."""
