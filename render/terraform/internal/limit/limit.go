// Package limit has the fixed limits of the Terraform renderer. Those that all renderers share are in package budget.
package limit

const (
	// Exponent bounds the binary exponent of a number, whose digits would otherwise fill the memory.
	Exponent = 1 << 12
	// Digits bounds the text of one number, which takes quadratic time to read.
	Digits = 1 << 16
	// NestedSets bounds how deeply sets nest, because each level doubles the time that cty takes to compare them.
	NestedSets = 10
	// RegexWork bounds the size of a pattern times that of its text, because one search cannot be interrupted.
	RegexWork = 1 << 31
	// Copied bounds the bytes that HCL may copy to join the pieces of literal text in one file.
	Copied = 1 << 34
)
