"""Corrects what editors wrote in a WordPress page or post. Every change is a person's answer, and a splice."""
