from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver

from expenses import notices


class Expense(models.Model):
    claimant = models.ForeignKey(User, on_delete=models.CASCADE)
    purpose = models.CharField(max_length=100)
    is_approved = models.BooleanField(default=False)


@receiver(post_save, sender=User)
def tell_noticebar_the_address(instance, **_):
    notices.after_commit("PUT", f"/users/{instance.pk}", email=instance.email or None)
