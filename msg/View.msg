# Private. One look: the scene, and boxes around whatever else the depth image shows.

Scene scene
Solid[] clutter
uint8[] picture  # JPEG
