// The list that the bell opens.
