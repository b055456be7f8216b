package document

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/collsim/collsim/internal/files/input"
)

const ambiguousComma = "is ambiguous: it may mark decimals, thousands or a list"

var pointOfThousands = input.Pattern(`(?:^|[^\w.]|\.\.)([1-9]\d{0,2}\.000)(?:\D|$)`)

// CheckPoint is for a text that gives whole numbers. It refuses 10.000, which is 10 in some countries and 10000 in others.
func CheckPoint(text string) error {
	if !strings.Contains(text, ".000") {
		return nil
	}
	if found := pointOfThousands().FindStringSubmatch(text); found != nil {
		whole := strings.TrimSuffix(found[1], ".000")
		return fmt.Errorf("%s is ambiguous: the point may mark decimals or thousands; write %s or %[2]s000", found[1], whole)
	}
	return nil
}

// These match items of a list that commas join without a space.
var (
	zeroAfterComma = input.Pattern(`\d,0\d`)
	likeOneNumber  = input.Pattern(`(^|[^\d,])\d{1,3}(,\d{3})+([^\d,]|$)|^[^,]*\d,\d[^,]*$`)
)

// checkCommas refuses a comma in […] that seems to be part of a number. That is
// one before a leading zero, as in [1,024], or one that lacks the space that
// others have, as in [8, 16,384]. [64,128] is two numbers.
func (c *converter) checkCommas(items []ast.Node, key string) error {
	isSpaced := false
	for _, item := range items[min(1, len(items)):] {
		isSpaced = isSpaced || spaceBefore(item) != "" && !strings.Contains(spaceBefore(item), "\n")
	}
	for len(items) > 0 {
		length := 1
		for length < len(items) && spaceBefore(items[length]) == "" {
			length++
		}
		if text := joined(items[:length]); length > 1 && (zeroAfterComma().MatchString(text) || isSpaced && likeOneNumber().MatchString(text)) {
			return c.valueAt(items[0].GetToken(), key).Errorf(
				"the comma in %.40s %s; write a number like 1500 or 1.5, and a list with a space after each comma", text, ambiguousComma)
		}
		items = items[length:]
	}
	return nil
}

func spaceBefore(item ast.Node) string {
	written := item.GetToken().Origin
	return strings.TrimSuffix(written, strings.TrimLeft(written, " \t\n"))
}

func joined(items []ast.Node) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strings.TrimSpace(item.GetToken().Origin)
	}
	return strings.Join(texts, ",")
}
