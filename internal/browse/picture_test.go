package browse

import (
	"flag"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/term"
)

var update = flag.Bool("update", false, "draw docs/browse.svg again")

const cartBefore = `import { prices } from "./prices.js";

export function total(cart) {
  let sum = 0;
  for (const item of cart.items) {
    sum += prices[item.id];
  }
  return sum;
}
`

const cartAfter = `import { prices } from "./prices.js";
import { discount } from "./coupons.js";

export function total(cart) {
  let sum = 0;
  for (const item of cart.items) {
    sum += prices[item.id] * item.count;
  }
  return sum - discount(cart.coupon, sum);
}
`

func TestThePicture(t *testing.T) {
	u := newUser(t, "mkdir src; echo '// checkout' > src/checkout.js; printf %s '"+cartBefore+"' > src/cart.js")
	u.Prompt("add coupons to the cart")
	u.Write("src/cart.js", cartAfter)
	u.Write("src/checkout.js", "// checkout, with a field for a coupon\n")
	u.Write("src/coupons.js", "export const discount = (coupon, sum) => sum * (coupon?.share ?? 0);\n")
	u.Write("test/coupons.test.js", "// a coupon lowers the total\n")
	u.Write("notes.md", "Coupons do not add up.\n")
	u.Prompt("start again from the last commit")
	u.Bash("git reset --hard")
	u.Bash("rm notes.md src/coupons.js test/coupons.test.js")
	u.browser.width, u.browser.height = 104, 22
	u.look()
	require.Contains(t, u.press(keyDown, keyDown, keyDown), "> src/cart.js")

	const path = "../../docs/browse.svg"
	picture := svg(u.browser.view(), u.browser.width)
	if *update {
		scratch.Write(t, path, picture)
	}
	times := regexp.MustCompile(`\w{3}.\d\d.\d\d:\d\d`)
	assert.Equal(t, times.ReplaceAllString(picture, ""), times.ReplaceAllString(scratch.Read(t, path), ""),
		"run: go test ./internal/browse -run Picture -update")
}

// svg draws a frame as a dark terminal would.
func svg(f frame, width int) string {
	const cell, line, margin, dark, light = 9, 18, 16, "#0d1117", "#e6edf3"
	looks := map[term.Style]string{
		term.Bold: ` font-weight="bold"`, term.Faint: ` fill="#8b949e"`, term.Bad: ` font-weight="bold" fill="#ff7b72"`,
		term.Red: ` fill="#ff7b72"`, term.Good: ` fill="#56d364"`, term.Warn: ` fill="#e3b341"`, inverse: ` fill="` + dark + `"`,
	}
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" fill="%s" font-size="15" `+
		`font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace">`+"\n", width*cell+2*margin, len(f)*line+2*margin, light)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", dark)
	for row, spans := range f {
		for _, s := range spans {
			x, y, length := margin+s.column*cell, margin+row*line, columns(s.text)*cell
			if s.style == inverse {
				fmt.Fprintf(&out, `<rect x="%d" y="%d" width="%d" height="%d"/>`+"\n", x, y, length, line)
			}
			text := strings.ReplaceAll(html.EscapeString(s.text), " ", "\u00a0") // or runs of them would shrink
			fmt.Fprintf(&out, `<text x="%d" y="%d" textLength="%d"%s>%s</text>`+"\n", x, y+line-4, length, looks[s.style], text)
		}
	}
	return out.String() + "</svg>\n"
}
