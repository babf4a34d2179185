"""`noticebar demo`: a throwaway site with sample data. No other command serves these pages."""
