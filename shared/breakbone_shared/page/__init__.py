"""What both services' pages share: styles, scripts, the frame, and serving them."""
