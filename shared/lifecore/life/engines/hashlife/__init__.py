"""HashLife, on the plane and on tubes."""
