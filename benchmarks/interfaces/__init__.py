"""One module for each way of calling council. Each times all that it offers on a scene."""
