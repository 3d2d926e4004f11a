mail: Please resend INV-2041.
