package live

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// model stands in for the Messages API. Each request that offers tools waits
// until the test takes it from asked, and answers it. Those of background
// agents come at any time, so they have a channel of their own.
type model struct {
	*httptest.Server
	asked, askedInBackground chan request
}

type request struct {
	messages []jsontext.Value
	answer   chan<- *toolCall
}

// backgroundTask is the prompt by which the model knows a background agent.
const backgroundTask = "Do it in the background."

func startAgent(background bool) *toolCall {
	input := toolInput{Description: "Do a part", Prompt: "Do it.", Agent: "general-purpose", Background: &background}
	if background {
		input.Prompt = backgroundTask
	}
	return newCall("Agent", input)
}

// toolCall is an answer that uses a tool. A nil one ends the turn.
type toolCall struct {
	ID, Name string
	Input    toolInput
}

func newCall(tool string, input toolInput) *toolCall {
	return &toolCall{"toolu_" + rand.Text(), tool, input}
}

type toolInput struct {
	Path        string  `json:"file_path,omitempty"`
	Content     *string `json:"content,omitzero"`
	Command     string  `json:"command,omitempty"`
	Description string  `json:"description,omitempty"`
	Prompt      string  `json:"prompt,omitempty"`
	Agent       string  `json:"subagent_type,omitempty"`
	Background  *bool   `json:"run_in_background,omitzero"`
	Skill       string  `json:"skill,omitempty"`
	Name        string  `json:"name,omitempty"`
}

func newModel() *model {
	m := &model{asked: make(chan request), askedInBackground: make(chan request)}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) Close() {
	m.CloseClientConnections()
	m.Server.Close()
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model    string           `json:"model"`
		Messages []jsontext.Value `json:"messages"`
		Tools    []jsontext.Value `json:"tools"`
	}
	if json.UnmarshalRead(r.Body, &body, jsontext.AllowInvalidUTF8(true)) != nil || !strings.HasSuffix(r.URL.Path, "/messages") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"input_tokens":1}`)
		return
	}
	answer := make(chan *toolCall, 1)
	if len(body.Tools) == 0 {
		answer <- nil
	} else {
		asked := m.asked
		if mentions(body.Messages[:1], backgroundTask) {
			asked = m.askedInBackground
		}
		select {
		case asked <- request{body.Messages, answer}:
		case <-r.Context().Done():
		}
	}
	select {
	case call := <-answer:
		stream(w, body.Model, call)
	case <-r.Context().Done():
	}
}

func mentions(messages []jsontext.Value, text string) bool {
	return slices.ContainsFunc(messages, func(m jsontext.Value) bool { return bytes.Contains(m, []byte(text)) })
}

func stream(w http.ResponseWriter, modelName string, call *toolCall) {
	block, delta, reason := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if call != nil {
		input, _ := json.Marshal(call.Input)
		quoted, _ := json.Marshal(string(input))
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, call.ID, call.Name)
		delta, reason = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quoted), "tool_use"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields) }
	event("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, rand.Text(), modelName))
	event("content_block_start", `,"index":0,"content_block":`+block)
	event("content_block_delta", `,"index":0,"delta":`+delta)
	event("content_block_stop", `,"index":0`)
	event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, reason))
	event("message_stop", "")
}
