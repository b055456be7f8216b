package sim

// SplitMix makes unrelated numbers out of neighbouring ones. It is one round of
// Steele, Lea and Flood's SplitMix64.
func SplitMix(z uint64) uint64 {
	z += 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}
