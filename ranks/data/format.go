package data

import (
	"fmt"
	"strconv"
)

// Format writes the element at the start of memory, with the fewest digits
// that identify it. A DoubleInt is "[value,index]".
func (t Type) Format(memory []byte) string {
	switch t {
	case Byte:
		return strconv.Itoa(int(memory[0]))
	case Int32:
		return strconv.Itoa(int(View[int32](memory)[0]))
	case Int64:
		return strconv.FormatInt(View[int64](memory)[0], 10)
	case Uint64:
		return strconv.FormatUint(View[uint64](memory)[0], 10)
	case Float32:
		return strconv.FormatFloat(float64(View[float32](memory)[0]), 'g', -1, 32)
	case Float64:
		return strconv.FormatFloat(View[float64](memory)[0], 'g', -1, 64)
	default:
		value, index := Located(memory)
		return fmt.Sprintf("[%v,%d]", value, index)
	}
}
