package testenv

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// Unreliable is a handler for [S3.Proxy] that lists three files a page.
// Of its answers, one in eight is slow, an error, dropped or cut off.
func Unreliable(seed uint64) func(http.ResponseWriter, *http.Request, http.Handler) {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, seed))
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		mu.Lock()
		fate, share := random.IntN(40), random.Float64()
		mu.Unlock()
		if query := r.URL.Query(); query.Has("list-type") {
			query.Set("max-keys", "3")
			r.URL.RawQuery = query.Encode()
		}
		switch fate {
		case 0:
			time.Sleep(50 * time.Millisecond)
		case 1:
			http.Error(w, "<Error><Code>SlowDown</Code><Message>Later</Message></Error>", http.StatusServiceUnavailable)
			return
		case 2:
			w.WriteHeader([]int{http.StatusInternalServerError, http.StatusTooManyRequests}[int(2*share)])
			return
		case 3:
			panic(http.ErrAbortHandler)
		case 4:
			answer := httptest.NewRecorder()
			server.ServeHTTP(answer, r)
			maps.Copy(w.Header(), answer.Header())
			if r.Method == http.MethodGet {
				w.Header().Set("Content-Length", fmt.Sprint(answer.Body.Len()))
			}
			w.WriteHeader(answer.Code)
			_, _ = w.Write(answer.Body.Next(int(share * float64(answer.Body.Len()))))
			return
		}
		server.ServeHTTP(w, r)
	}
}
