"""What each part of a report says, described once for every format."""
