package render

import (
	"fmt"
	"math"
	"strconv"
)

// count groups the digits of a number that is not negative.
func count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// percent never rounds a part to the whole, nor to nothing.
func percent(part, whole int64) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	switch {
	case part > 0 && share < 0.01:
		return "<0.01%"
	case part < whole && share > 99.9:
		return ">99.9%"
	case share < 1:
		return fmt.Sprint(math.Round(share*100)/100, "%")
	}
	return fmt.Sprint(math.Round(share*10)/10, "%")
}

func byteSize(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprint(bytes, " B")
	}
	size, units := float64(bytes)/1000, "kMGTPE"
	for size >= 999.95 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
