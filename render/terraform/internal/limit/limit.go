// Package limit has the fixed limits of the Terraform renderer. Those that all renderers share are in package render.
package limit

const (
	// Exponent bounds the binary exponent of a number, whose digits would otherwise fill the memory.
	Exponent = 1 << 12
	// Copied bounds the bytes that HCL may copy to join the pieces of literal text in one file.
	Copied = 1 << 34
)
