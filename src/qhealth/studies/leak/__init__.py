"""The anastomotic leak study, on the published counts or on any clinical table."""
