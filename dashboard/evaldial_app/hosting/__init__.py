"""What a server has beside its pages: the Host check, the password, kept uploads and a head start on plotly.js."""
