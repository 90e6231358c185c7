"""The report's claims, for every finite alphabet, class and horizon."""
