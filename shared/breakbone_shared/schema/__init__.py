"""Every input of both services, declared once."""
