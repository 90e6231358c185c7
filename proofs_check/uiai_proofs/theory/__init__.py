"""What the theorems speak of: its definitions, its assumptions, and rules built on the kernel's."""
