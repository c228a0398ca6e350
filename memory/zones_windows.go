package memory

import _ "time/tzdata" // Windows has no zone database that Go can read, and an owner has a zone
