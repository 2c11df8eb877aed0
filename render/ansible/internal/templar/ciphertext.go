package templar

// Ciphertext returns the value as it is written, by which it can be compared without a password.
func (e *Encrypted) Ciphertext() string { return e.data }
