"""Photos, video, cameras and large rasters, with their metadata."""
