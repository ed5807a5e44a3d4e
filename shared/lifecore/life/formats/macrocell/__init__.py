"""Macrocell, the quadtree format of Golly's HashLife."""
