package wire

import "strings"

// Decimals is how many digits of an amount in minor units follow the point. It
// follows ISO 4217, as providers do; x/text/currency has what is displayed, which
// is none for COP, IDR and PKR.
func Decimals(currency string) int {
	switch strings.ToLower(currency) {
	case "bif", "clp", "djf", "gnf", "isk", "jpy", "kmf", "krw", "pyg", "rwf", "ugx", "vnd", "vuv", "xaf", "xof", "xpf":
		return 0
	case "bhd", "iqd", "jod", "kwd", "lyd", "omr", "tnd":
		return 3
	}
	return 2
}
