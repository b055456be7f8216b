package machines

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// maxCPUs is far above what Linux allows.
const maxCPUs = 1 << 16

// cpuSet has a bit for each hardware thread.
type cpuSet struct{ big.Int }

// UnmarshalText reads hwloc's words of 32 bits, the highest first. An empty
// word is 0, and a first word of 0xf...f stands for all higher bits.
func (s *cpuSet) UnmarshalText(text []byte) error {
	words := strings.Split(string(text), ",")
	if len(words) > maxCPUs/32 {
		return fmt.Errorf("a set of CPUs is longer than the limit of %d", maxCPUs)
	}
	if words[0] == "0xf...f" {
		words = slices.Concat(slices.Repeat([]string{"ffffffff"}, maxCPUs/32-len(words)+1), words[1:])
	}
	raw := make([]byte, 0, 4*len(words))
	for _, word := range words {
		value, err := strconv.ParseUint("0"+strings.TrimPrefix(word, "0x"), 16, 32)
		if err != nil {
			return fmt.Errorf("%.40q is not a set of CPUs", text)
		}
		raw = append(raw, byte(value>>24), byte(value>>16), byte(value>>8), byte(value))
	}
	s.SetBytes(raw)
	return nil
}

func (s *cpuSet) count() (cpus int) {
	for _, word := range s.Bits() {
		cpus += bits.OnesCount(uint(word))
	}
	return cpus
}

// within leaves out what another set lacks. Nil lacks nothing.
func (s *cpuSet) within(other *cpuSet) *cpuSet {
	if other == nil {
		return s
	}
	common := new(cpuSet)
	common.And(&s.Int, &other.Int)
	return common
}

func (s *cpuSet) first() int { return int(s.TrailingZeroBits()) }
